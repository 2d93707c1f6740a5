/**
 * Batches of rows as columns of primitive arrays, the form in which rows pass through core. Start
 * with {@code Vector}, which lists the representation of each type.
 */
package dev.thaw.internal.data.vector;
