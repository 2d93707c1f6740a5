package dev.thaw.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A proxy for a server on loopback, which records requests and injects faults. */
public final class Relay implements AutoCloseable {
  private static final Pattern REQUEST_LINE = Pattern.compile("^([A-Z]+ \\S+) HTTP/1");
  private static final Pattern STATEMENT =
      Pattern.compile("^P.{4}\\w*\0(SELECT|INSERT|UPDATE|DELETE) ", Pattern.DOTALL);
  private static final int CUT_AFTER_BYTES = 2000;

  /** What can happen to a request. */
  public enum Fault {
    NONE,
    /** The connection breaks before the server sees the request. */
    LOSE_REQUEST,
    /** The connection breaks once the server has acted. */
    LOSE_REPLY,
    /** The connection breaks within a long reply. */
    CUT_REPLY,
    /** The answer is HTTP 503, and the server never sees the request. */
    BUSY
  }

  private record PlannedFault(Pattern request, Fault fault, Runnable first) {}

  private final ServerSocket listener = Loopback.listen();
  private final int serverPort;
  private final List<PlannedFault> planned = new ArrayList<>();
  private final List<String> requests = new ArrayList<>();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicInteger accepted = new AtomicInteger();
  private final AtomicLong bytesSent = new AtomicLong();
  private volatile boolean cutOff;
  private volatile Duration delay = Duration.ZERO;

  public Relay(int serverPort) throws IOException {
    this.serverPort = serverPort;
    inBackground(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Applies the fault to the next request in which a regular expression is found. */
  public void failNext(String request, Fault fault) {
    failNext(request, fault, () -> {});
  }

  /** The same, once {@code first} has run. */
  public synchronized void failNext(String request, Fault fault, Runnable first) {
    planned.add(new PlannedFault(Pattern.compile(request), fault, first));
  }

  /** Holds the next such request back until {@code first} has run. */
  public void beforeNext(String request, Runnable first) {
    failNext(request, Fault.NONE, first);
  }

  /** Whether every fault that was asked for has been applied. */
  public synchronized boolean hasStruck() {
    return planned.isEmpty();
  }

  /** The requests since the last call: HTTP's by method and target, and PostgreSQL's by verb. */
  public synchronized List<String> takeRequests() {
    List<String> taken = List.copyOf(requests);
    requests.clear();
    return taken;
  }

  /** The bytes that clients have sent since the last call. */
  public long takeBytesSent() {
    return bytesSent.getAndSet(0);
  }

  /** Holds each HTTP request back this long, as a distant server would. */
  public void delayRequests(Duration time) {
    delay = time;
  }

  public int connectionsSoFar() {
    return accepted.get();
  }

  /** Breaks every connection and refuses new ones, or lets them through again. */
  public void cutOff(boolean off) {
    cutOff = off;
    if (off) {
      links.forEach(Link::close);
    }
  }

  private void accept() throws IOException {
    while (true) {
      Link link = new Link(listener.accept());
      accepted.incrementAndGet();
      inBackground(link::passRequests);
    }
  }

  private synchronized Optional<PlannedFault> recordRequest(String bytes) {
    Stream.of(REQUEST_LINE, STATEMENT)
        .map(start -> start.matcher(bytes))
        .filter(Matcher::lookingAt)
        .forEach(found -> requests.add(found.group(1)));
    Optional<PlannedFault> due =
        planned.stream().filter(next -> next.request().matcher(bytes).find()).findFirst();
    due.ifPresent(planned::remove);
    return due;
  }

  private final class Link implements Closeable {
    private final Socket client;
    private final Socket server = new Socket();
    private volatile Fault fault = Fault.NONE;

    Link(Socket client) {
      this.client = client;
      links.add(this);
    }

    void passRequests() throws IOException {
      try {
        if (cutOff) {
          throw new IOException("cut off");
        }
        server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), serverPort));
        server.setTcpNoDelay(true);
        client.setTcpNoDelay(true);
        inBackground(this::passReplies);
        byte[] buffer = new byte[1 << 16];
        for (int count; (count = client.getInputStream().read(buffer)) > 0; ) {
          String start = new String(buffer, 0, Math.min(count, 4096), ISO_8859_1);
          recordRequest(start).ifPresent(this::inject);
          bytesSent.addAndGet(count);
          if (REQUEST_LINE.matcher(start).lookingAt()) {
            Thread.sleep(delay.toMillis());
          }
          if (fault != Fault.BUSY) {
            server.getOutputStream().write(buffer, 0, count);
          }
        }
        server.shutdownOutput();
      } catch (IOException | InterruptedException e) {
        close();
      }
    }

    private void inject(PlannedFault next) {
      next.first().run();
      fault = next.fault();
      if (fault == Fault.LOSE_REQUEST) {
        close();
      } else if (fault == Fault.BUSY) {
        inBackground(
            () ->
                client
                    .getOutputStream()
                    .write(
                        "HTTP/1.1 503 Busy\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                            .getBytes(ISO_8859_1)));
      }
    }

    private void passReplies() throws IOException {
      try (this) {
        byte[] buffer = new byte[1 << 16];
        for (int count; (count = server.getInputStream().read(buffer)) > 0; ) {
          // "100 Continue" comes before the server acts.
          if (fault == Fault.LOSE_REPLY
              && !new String(buffer, 0, count, ISO_8859_1).startsWith("HTTP/1.1 100")) {
            return;
          } else if (fault == Fault.CUT_REPLY && count > CUT_AFTER_BYTES) {
            client.getOutputStream().write(buffer, 0, CUT_AFTER_BYTES);
            return;
          }
          client.getOutputStream().write(buffer, 0, count);
        }
      }
    }

    @Override
    public void close() {
      try (client;
          server) {
        links.remove(this);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // One side has closed the connection.
              }
            },
            "relay");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cutOff(true);
  }
}
