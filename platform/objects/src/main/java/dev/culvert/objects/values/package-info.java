/** Properties' types, and the stored form of their values. */
package dev.culvert.objects.values;
