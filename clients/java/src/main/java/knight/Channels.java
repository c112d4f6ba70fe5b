package knight;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.CallCredentials;
import io.grpc.ChannelCredentials;
import io.grpc.CompositeChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Turns an address into a channel. */
public final class Channels {
  private static final Metadata.Key<String> AUTHORIZATION = Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private Channels() {}

  /**
   * The builder of a channel for {@link KnightClient#on}.
   *
   * @param address {@code HOST:PORT}, {@code https://HOST:PORT} or, on Linux, {@code unix:PATH}
   * @param token gives the bearer token at each attempt; or null. Without TLS, it goes only to this machine or
   *     to an {@code http://} address
   * @param tls such as other authorities or a client certificate; or null
   */
  public static ManagedChannelBuilder<?> builder(String address, Supplier<String> token, ChannelCredentials tls) {
    boolean isUnix = address.startsWith("unix:");
    boolean isPlain = isUnix || address.startsWith("http://");
    ChannelCredentials security = tls == null && address.startsWith("https://") ? TlsChannelCredentials.create() : tls;
    if (security != null && isPlain) {
      throw new IllegalArgumentException("TLS needs an https address, not " + address);
    }
    if (security == null && token != null && !isPlain && !address.matches("(localhost|127(\\.\\d+){3}|\\[::1]):\\d+")) {
      String advice = "write https://%1$s for TLS, or http://%1$s to allow that";
      throw new IllegalArgumentException(("the token would go to %s in the clear; " + advice).formatted(address));
    }
    security = security == null ? InsecureChannelCredentials.create() : security;
    security = token == null ? security : CompositeChannelCredentials.create(security, new Bearer(token));
    String target = address.replaceAll("^(https?://|unix:(//)?)|/$", "");
    ManagedChannelBuilder<?> builder =
        isUnix
            ? Grpc.newChannelBuilder("unix://" + Path.of(target).toUri().getRawPath(), security).overrideAuthority("localhost")
            : Grpc.newChannelBuilder(target, security);
    // So that a silent peer breaks a call that has no deadline.
    return builder.keepAliveTime(20, SECONDS).keepAliveTimeout(10, SECONDS);
  }

  private static final class Bearer extends CallCredentials {
    private final Supplier<String> token;

    Bearer(Supplier<String> token) {
      this.token = token;
    }

    @Override
    public void applyRequestMetadata(RequestInfo request, Executor executor, MetadataApplier applier) {
      var headers = new Metadata();
      headers.put(AUTHORIZATION, "Bearer " + token.get().strip());
      applier.apply(headers);
    }
  }
}
