package dev.thaw.error;

/** Something that is valid Iceberg but that Thaw does not implement. */
public final class UnsupportedFeatureException extends ThawException {
  private static final long serialVersionUID = 1L;

  public UnsupportedFeatureException(String message) {
    super(message, null);
  }
}
