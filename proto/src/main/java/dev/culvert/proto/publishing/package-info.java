/** What both ends of publishing need: rows, batches and publish keys. */
package dev.culvert.proto.publishing;
