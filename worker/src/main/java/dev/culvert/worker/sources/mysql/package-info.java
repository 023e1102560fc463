/** The dialect of MySQL and MariaDB, which decodes rows from the binary protocol. */
package dev.culvert.worker.sources.mysql;
