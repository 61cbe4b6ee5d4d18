package macfleet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * One-step stream pipelines as loops, for the code that runs in every pass. A replay of a month makes 45,000 passes over short
 * lists, where setting up a stream takes longer than the work. {@link #filter} and {@link #map} return a new list that the caller may change, and {@link #takeWhile} returns a view.
 */
public final class Lists {
    private Lists() {}

    public static <T> List<T> filter(Collection<T> items, Predicate<? super T> keep) {
        List<T> kept = new ArrayList<>();
        for (T item : items) {
            if (keep.test(item)) {
                kept.add(item);
            }
        }
        return kept;
    }

    public static <T, R> List<R> map(Collection<T> items, Function<? super T, ? extends R> change) {
        List<R> changed = new ArrayList<>(items.size());
        for (T item : items) {
            changed.add(change.apply(item));
        }
        return changed;
    }

    public static <T> List<T> takeWhile(List<T> items, Predicate<? super T> test) {
        int end = 0;
        while (end < items.size() && test.test(items.get(end))) {
            end++;
        }
        return items.subList(0, end);
    }

    public static <T> Optional<T> first(Collection<T> items, Predicate<? super T> test) {
        for (T item : items) {
            if (test.test(item)) {
                return Optional.of(item);
            }
        }
        return Optional.empty();
    }

    public static <T> boolean anyMatch(Collection<T> items, Predicate<? super T> test) {
        for (T item : items) {
            if (test.test(item)) {
                return true;
            }
        }
        return false;
    }

    public static <T> boolean allMatch(Collection<T> items, Predicate<? super T> test) {
        return !anyMatch(items, item -> !test.test(item));
    }

    public static <T> int count(Collection<T> items, Predicate<? super T> test) {
        return filter(items, test).size();
    }
}
