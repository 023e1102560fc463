/** What keeps files from being deleted during a backup. */
package dev.culvert.store.backups;
