/** The dialect of SQL Server, which reads rows through Microsoft's driver. */
package dev.culvert.worker.sources.sqlserver;
