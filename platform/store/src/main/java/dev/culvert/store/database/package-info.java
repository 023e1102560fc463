/** The platform's PostgreSQL: sessions, transactions, locks and notifications. */
package dev.culvert.store.database;
