/**
 * Takes the rows that match a condition, and their earlier versions, out of every file of a table.
 * Start with {@link dev.thaw.internal.operation.erase.Eraser}. Nothing is stored about an erasure:
 * each round searches the table anew, so an interrupted one is finished by running it again.
 */
package dev.thaw.internal.operation.erase;
