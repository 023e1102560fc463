/** The contract that each kind of database implements, and the parts that dialects share. */
package dev.culvert.worker.sources.dialect;
