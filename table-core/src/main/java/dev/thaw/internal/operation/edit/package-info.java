/**
 * UPDATE, DELETE, MERGE and INSERT OVERWRITE: writers prepare new files, and one commit checks them
 * against whatever was committed meanwhile. Start with {@link Statement}, the entry for other
 * modules, and then read {@link StatementCommit}.
 */
package dev.thaw.internal.operation.edit;
