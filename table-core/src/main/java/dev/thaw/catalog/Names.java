package dev.thaw.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.InvalidInputException;

/** Which names databases and tables may have. */
final class Names {
  private Names() {}

  /** For a name that is new, or that is looked up as a folder. */
  static String checked(String name) {
    if (!isFolderName(name)) {
      throw new InvalidInputException(
          "'"
              + name
              + "' cannot name a database or table, since it becomes a folder. Choose a name of 1"
              + " to 255 bytes that does not start with a dot and has no slash, colon or control"
              + " character.");
    }
    return name;
  }

  static boolean isFolderName(String name) {
    return name.matches("[^./\\\\:\\p{Cntrl}][^/\\\\:\\p{Cntrl}]*")
        && name.getBytes(UTF_8).length <= 255;
  }

  /** Whether another engine could have created this name. Only such names are sent to a server. */
  static boolean isPossible(String name) {
    return name.matches("\\P{Cntrl}+") && !name.matches("\\.{1,2}");
  }
}
