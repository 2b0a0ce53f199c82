#include <fmt/core.h>

#include "harness/cli/commands.hpp"
#include "harness/golden/golden.hpp"
#include "harness/run/build_info.hpp"
#include "render/renderer.hpp"

namespace retick {
namespace {

Json report_devices(const Console& console) {
    Json devices = Json::list();
    for (const DeviceInfo& device : list_devices()) {
        console.say(fmt::format("device {}  {} ({}; {}; Vulkan {})", device.index, device.name, device.kind,
                                device.driver, device.api_version));
        devices.append(Json::object({{"index", device.index},
                                     {"name", device.name},
                                     {"kind", device.kind},
                                     {"driver", device.driver},
                                     {"api_version", device.api_version}}));
    }
    return devices;
}

/// Renders a small frame, which shows more than a device's being listed.
DeviceInfo try_renderer(const Invocation& invocation, const Simulation& simulation) {
    Renderer renderer(invocation.device);
    Camera camera = overview_camera(simulation.view().world().size);
    camera.width = camera.height = 16;
    renderer.render(simulation.view(), camera);
    return renderer.device();
}

Outcome doctor(const Invocation& invocation) {
    const Console& console = invocation.console;
    Simulation simulation({.world = Value::table({{"size", Int3{8, 8, 8}}})}, invocation.session.run,
                          *invocation.systems);
    simulation.build({});
    console.say(fmt::format("build     {}", build_description()));
    console.say(fmt::format("versions  hash {}, replay format {}, golden format {}, renderer {}", hash_version,
                            replay_format_version, Golden::format_version, renderer_version));
    console.say(fmt::format("threads   {}", simulation.threads()));
    const Json devices = report_devices(console);

    std::optional<std::string> device;
    std::optional<std::string> reason;
    std::vector<std::string> missing;
    try {
        const DeviceInfo chosen = try_renderer(invocation, simulation);
        device = chosen.name;
        reason = chosen.why_chosen;
        console.say(fmt::format("chosen    device {}, because {}", chosen.index, *reason));
        console.say(fmt::format("frames    work, on {}", *device));
    } catch (const EnvironmentError& error) {
        missing.push_back(fmt::format("{}; until then, use check --no-frames", error.what()));
        console.fail("missing   " + missing.back());
    }
    const Json versions = Json::object({{"hash", hash_version},
                                        {"replay_format", replay_format_version},
                                        {"golden_format", Golden::format_version},
                                        {"renderer", renderer_version}});
    return {Json::object({{"version", program_version()},
                          {"build", build_description()},
                          {"versions", versions},
                          {"threads", simulation.threads()},
                          {"devices", devices},
                          {"device", device},
                          {"device_reason", reason},
                          {"missing", missing}}),
            missing.empty() ? ExitCode::success : ExitCode::environment};
}

}  // namespace

CliCommand doctor_command() {
    return {
        .name = "doctor",
        .about = "Show devices, versions and what is missing",
        .examples = "  retick doctor --device llvmpipe",
        .run = doctor,
    };
}

}  // namespace retick
