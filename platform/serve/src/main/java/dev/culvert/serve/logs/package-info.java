/** The formats of the process's log. */
package dev.culvert.serve.logs;
