/** Real servers and processes for tests, and a proxy that injects faults. */
package dev.culvert.testing;
