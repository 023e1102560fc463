/** Sends mail by SMTP, at once or through an outbox in the database. */
package dev.culvert.server.mail;
