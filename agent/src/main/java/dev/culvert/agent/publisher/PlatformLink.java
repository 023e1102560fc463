package dev.culvert.agent.publisher;

import dev.culvert.proto.v1.SignedRelayList;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The way to the platform.
 *
 * @param dial opens a new channel, which the caller shuts down
 * @param explain says why a call failed, and whether to try again
 * @param learn takes in a list of relays that came on the latest channel
 */
record PlatformLink(
    Supplier<ManagedChannel> dial,
    Function<Throwable, WireException> explain,
    Consumer<SignedRelayList> learn) {}
