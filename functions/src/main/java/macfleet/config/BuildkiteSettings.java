package macfleet.config;

import macfleet.model.CiJob;

/**
 * A pool's {@code buildkite} section.
 *
 * @param organization its slug
 * @param cluster its name or id, in lower case
 * @param queue its key
 */
public record BuildkiteSettings(String organization, String cluster, String queue, JobSettings jobs)
        implements ConnectorSettings {
    public static String connection(String organization) {
        return "buildkite/" + organization;
    }

    @Override
    public String connection() {
        return connection(organization);
    }

    /** Its agents have no tag but the queue and their VM image, so a job that asks for another would wait for ever. */
    @Override
    public boolean canRun(CiJob job) {
        return selfHosted(job)
                && job.labels().stream()
                        .filter(label -> !label.startsWith("cluster=") && !label.startsWith("queue="))
                        .toList()
                        .equals(imagesNamedBy(job).stream()
                                .limit(1)
                                .map(VmSettings::tag)
                                .toList());
    }

    /** Other queues are other agents' business. */
    @Override
    public boolean selfHosted(CiJob job) {
        return job.labels().contains("cluster=" + cluster) && job.labels().contains("queue=" + queue);
    }

    /** Every agent of a queue is given the jobs that ask for nothing but the queue. */
    @Override
    public boolean sharesRunners(CiJob job) {
        return true;
    }

    @Override
    public BuildkiteSettings forImage(VmSettings.Image image, boolean shared) {
        return new BuildkiteSettings(organization, cluster, queue, jobs.only(image));
    }
}
