/** What the platform and a confined process send each other. */
package dev.culvert.datasets.sql.protocol;
