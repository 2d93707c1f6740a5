/**
 * Tags, branches, and publishing staged snapshots. Start with {@link RefChange}, which sets one
 * ref, and {@link CherryPick}, which applies snapshots to a branch that may have moved since.
 */
package dev.thaw.internal.operation.refs;
