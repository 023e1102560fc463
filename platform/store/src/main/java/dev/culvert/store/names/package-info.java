/** The two names of a thing: its {@code apiName} and its rid. */
package dev.culvert.store.names;
