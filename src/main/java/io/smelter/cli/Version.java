package io.smelter.cli;

import picocli.CommandLine.IVersionProvider;

/** The version that the build wrote into the jar's manifest. */
public final class Version implements IVersionProvider {

    @Override
    public String[] getVersion() {
        return new String[] {"smelter " + Version.class.getPackage().getImplementationVersion()};
    }
}
