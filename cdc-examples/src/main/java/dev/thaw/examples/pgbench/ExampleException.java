package dev.thaw.examples.pgbench;

/** A failure whose message is all that the user needs. */
final class ExampleException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ExampleException(String message) {
    super(message);
  }
}
