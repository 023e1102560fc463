/** The keys that seal secrets, and their rotation. */
package dev.culvert.store.keys;
