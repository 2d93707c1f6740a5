/**
 * Applies position deletes, deletion vectors and equality deletes to sets of row positions. Start
 * with {@code LiveFiles}, then {@code EqualityJoin}.
 */
package dev.thaw.internal.read.deletes;
