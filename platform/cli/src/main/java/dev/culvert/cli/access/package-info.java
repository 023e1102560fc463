/** Commands for logging in, ontologies, tokens, the audit log and access after a restore. */
package dev.culvert.cli.access;
