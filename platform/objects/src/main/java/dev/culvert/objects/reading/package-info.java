/** The one reader of objects and their history. */
package dev.culvert.objects.reading;
