package dev.thaw.servers;

import java.io.IOException;

/** A server is needed that neither Docker nor an installed program can supply. */
public final class NotInstalledException extends IOException {
  private static final long serialVersionUID = 1L;

  NotInstalledException(String advice) {
    super(advice);
  }
}
