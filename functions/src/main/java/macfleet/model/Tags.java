package macfleet.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The EC2 tags that say what macfleet owns. They are a stored format: users' resources carry them. */
public final class Tags {
    /** {@code STACK/POOL}. The IAM policies allow terminating and releasing by this tag alone. */
    public static final String POOL = "macfleet:pool";

    /** The client token of the call that made the resource. What a user handed over has none. */
    public static final String PURCHASE = "macfleet:purchase";

    /** {@code ID:VERSION} of the launch template that a machine is taken to run. */
    public static final String TEMPLATE = "macfleet:template";

    /** When a Mac that came with its host became the pool's, such as {@code 2027-03-02T09:00:00Z}. */
    public static final String ADOPTED = "macfleet:adopted";

    /** Set by a user on an adopted Mac, to confirm that the CI agent which the Mac came with is stopped for good. */
    public static final String NO_OTHER_AGENT = "macfleet:no-other-agent";

    /** On a host that must never be released. */
    public static final String KEEP = "macfleet:keep";

    /** What the EC2 console shows. It says nothing about who owns a machine. */
    public static final String NAME = "Name";

    private Tags() {}

    public static String owner(String stack, String pool) {
        return stack + "/" + pool;
    }

    /** The pool that a {@link #POOL} tag names, if it is one of this stack's. */
    public static Optional<String> pool(String stack, @Nullable String owner) {
        return owner != null && owner.startsWith(stack) && owner.startsWith("/", stack.length())
                ? Optional.of(owner.substring(stack.length() + 1))
                : Optional.empty();
    }
}
