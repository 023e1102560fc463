/** The API of {@code culvert sql}. */
package dev.culvert.server.sql;
