#include "harness/testing/command_test.hpp"

namespace retick {
namespace {

class SoundTrack : public CommandTest {
protected:
    /// The block falls 1 m, which takes 27 ticks.
    SoundTrack() {
        write("a.toml", R"(ticks = 60
systems = ['bodies']
world.size = [16, 16, 32]
build = [{do = 'body', box = [[6, 6, 20], [9, 9, 23]], material = 'metal'}]
)");
    }

    /// Checks the length of a WAV file, and when its first sound comes, in seconds.
    void expect_times(const std::string& name, double length, double onset) const {
        write("times.py", R"(
import array, json, sys, wave
with wave.open(sys.argv[1]) as file:
    assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (2, 2, 48000)
    samples = array.array('h', file.readframes(file.getnframes()))
first = next(index for index, sample in enumerate(samples) if abs(sample) > 1000)
print(json.dumps({'length': len(samples) / 96000, 'onset': first / 96000}))
)");
        const Json times = succeed("python3 times.py " + name).json();
        EXPECT_NEAR(times["length"].number(), length, 0.03);
        EXPECT_NEAR(times["onset"].number(), onset, length / 20);
    }
};

TEST_F(SoundTrack, KeepsTimeWithTheFramesAtAnyPaceAndIsTheSameOnEveryRun) {
    succeed(
        "retick render a.toml --ticks 0:60 --out a.wav && retick render a.toml --ticks 0:60 --threads 1 --out b.wav");
    EXPECT_EQ(read_file(path("a.wav")), read_file(path("b.wav")));
    expect_times("a.wav", 61 / 60.0, 27.5 / 60);
    succeed("retick render a.toml --ticks 10.5:50:0.25 --fps 30 --out slow.wav");
    expect_times("slow.wav", 159 / 30.0, 17 * 4 / 30.0);
}

TEST_F(SoundTrack, HasWhatHappensInItsFirstTick) {
    write("dig.toml", R"(ticks = 70
systems = []
world.size = [16, 16, 16]
build = [{do = 'fill', box = [[0, 0, 0], [15, 15, 11]], material = 'stone'}]
input = [{tick = 10, do = 'dig', box = [[0, 0, 2], [15, 15, 11]]}]
)");
    succeed("retick render dig.toml --ticks 10:70 --out dig.wav");
    expect_times("dig.wav", 61 / 60.0, 0);
}

TEST_F(SoundTrack, GoesIntoAFilmUnlessItIsSilent) {
    const std::string render = "retick render a.toml --ticks 0:60:20 --fps 3 --size 16x16 --quality draft";
    succeed(render + " --out 'a film.mp4' && ffmpeg -loglevel error -i 'a film.mp4' heard.wav");
    expect_times("heard.wav", 4 / 3.0, 27.5 / 60);
    succeed(render + " --shard 1/1 --out shard && " + render + " --out 'a track.wav'");
    succeed("retick merge shard --fps 3 --sound 'a track.wav' --out merged.mp4 && cmp merged.mp4 'a film.mp4'");
    succeed(render + " --silent --out silent.mp4");
    EXPECT_EQ(succeed("ffprobe -loglevel error -show_entries stream=codec_type -of csv=p=0 silent.mp4").out, "video\n");
}

}  // namespace
}  // namespace retick
