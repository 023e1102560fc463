/** The CLI's client of the API, and its input and output. */
package dev.culvert.cli.client;
