/** The console's words, numbers and times, in English and Chinese. */
package dev.culvert.server.console.text;
