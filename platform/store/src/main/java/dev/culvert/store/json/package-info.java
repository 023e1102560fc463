/** JSON, and reading users' definitions from JSON or YAML. */
package dev.culvert.store.json;
