package dev.thaw.error;

/**
 * A catalog cannot be reached, or refused a call. It has no cause, since one might quote a secret.
 */
public final class CatalogException extends ThawException {
  private static final long serialVersionUID = 1L;

  public CatalogException(String message) {
    super(message, null);
  }
}
