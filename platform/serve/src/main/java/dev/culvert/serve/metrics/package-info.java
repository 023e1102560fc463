/** What a process, its builds and the whole platform report to Prometheus. */
package dev.culvert.serve.metrics;
