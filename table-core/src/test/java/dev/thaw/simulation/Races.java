package dev.thaw.simulation;

import dev.thaw.error.CatalogException;
import dev.thaw.error.CommitConflictException;
import dev.thaw.error.CommitUnknownException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;

/** The failures that other processes may cause, and that running the work again cures. */
final class Races {
  private Races() {}

  /**
   * Clean-up can hide a commit's outcome without any fault. Then this is what ended its retries.
   */
  static ThawException causeOf(Node node, ThawException failure) {
    return failure instanceof CommitUnknownException
            && !node.hasFaulted()
            && failure.getSuppressed().length > 0
            && failure.getSuppressed()[0] instanceof ThawException last
        ? causeOf(node, last)
        : failure;
  }

  /** Throws a failure that neither a fault nor a race explains. */
  static void check(Node node, ThawException failure) {
    boolean raced =
        failure instanceof CommitConflictException
            || failure instanceof CommitUnknownException
            // Expiry has overtaken the work.
            || failure instanceof MissingFileException
            || failure instanceof NotFoundException
            || failure.getMessage().contains("ancestor");
    boolean broke = failure instanceof StorageException || failure instanceof CatalogException;
    if (!raced && !(broke && node.hasFaulted())) {
      throw failure;
    }
  }
}
