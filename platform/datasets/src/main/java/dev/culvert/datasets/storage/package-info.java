/** Where datasets' files lie: a directory or S3, and the local cache of S3. */
package dev.culvert.datasets.storage;
