/** Errors as users see them: a code, the cause and the next step. */
package dev.culvert.store.errors;
