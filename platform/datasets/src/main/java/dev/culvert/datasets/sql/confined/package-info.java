/** The child process that runs users' SQL, and sees nothing but its inputs. */
package dev.culvert.datasets.sql.confined;
