package dev.thaw.internal.operation.refs;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Checks the names under which users create, move and drop tags and branches. */
public final class RefNames {

  private RefNames() {}

  public static void checkNew(String name, boolean isBranch) {
    if (name.isBlank()) {
      throw new InvalidInputException("The name of a tag or branch cannot be empty.");
    } else if (name.equals(History.MAIN) && !isBranch) {
      throw new InvalidInputException(
          "'main' is the table's own branch. Give the tag another name.");
    } else if (NamedConsumer.ofTag(name) != null) {
      throw new InvalidInputException(
          "Names like '" + name + "' belong to the tags of running consumers. Choose another.");
    } else if (!isBranch && HourlyTags.hourOf(name) != null) {
      throw new InvalidInputException(
          "Names like '"
              + name
              + "' belong to the hourly tags, which time travel trusts and expiry removes. To keep"
              + " a snapshot, tag it under another name.");
    }
  }

  public static void checkKind(String name, @Nullable StoredRef existing, boolean isBranch) {
    if (existing != null && existing.isBranch() != isBranch) {
      throw new InvalidInputException(
          "'"
              + name
              + "' is a "
              + existing.kind()
              + ", not a "
              + (isBranch ? "branch" : "tag")
              + ". A tag and a branch cannot have the same name.");
    }
  }

  public static void checkDrop(String name, TableMetadata metadata) {
    if (name.equals(History.MAIN)) {
      throw new InvalidInputException(
          "The branch 'main' cannot be dropped. Truncate or drop the table instead.");
    }
    NamedConsumer consumer = NamedConsumer.ofTag(name);
    if (consumer != null && metadata.properties().get(consumer.property()) != null) {
      throw new InvalidInputException(
          ("The tag '%s' holds a snapshot that the consumer '%s' needs in order to go on. To give"
                  + " up that consumer and all its tags, stop its job and remove the table property"
                  + " '%s'.")
              .formatted(name, consumer.id(), consumer.property()));
    }
  }
}
