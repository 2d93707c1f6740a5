package dev.thaw.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Where every server here listens. */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  private Loopback() {}

  public static int freePort() throws IOException {
    try (ServerSocket free = listen()) {
      return free.getLocalPort();
    }
  }

  static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  }

  public static String url(int port) {
    return "http://" + HOST + ":" + port;
  }
}
