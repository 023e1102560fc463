/** The one writer of objects: syncs from datasets, stream batches and edits. */
package dev.culvert.objects.writing;
