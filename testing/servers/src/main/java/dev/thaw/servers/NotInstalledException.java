package dev.thaw.servers;

import java.io.IOException;

/** A server cannot start because there is no Docker and its programs are not installed. */
public final class NotInstalledException extends IOException {
  private static final long serialVersionUID = 1L;

  NotInstalledException(String advice) {
    super(advice);
  }
}
