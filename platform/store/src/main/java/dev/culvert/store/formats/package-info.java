/** The versions of what is stored. */
package dev.culvert.store.formats;
