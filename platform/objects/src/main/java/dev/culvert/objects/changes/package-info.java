/** The log of changes to objects, and positions in it. */
package dev.culvert.objects.changes;
