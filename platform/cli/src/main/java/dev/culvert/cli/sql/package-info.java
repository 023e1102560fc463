/** The command that runs one query over datasets and objects. */
package dev.culvert.cli.sql;
