/** Properties and conditions on them as typed SQL, which PostgreSQL filters, sorts and indexes. */
package dev.culvert.objects.query;
