/** The dialect of PostgreSQL, which reads rows by binary COPY. */
package dev.culvert.worker.sources.postgresql;
