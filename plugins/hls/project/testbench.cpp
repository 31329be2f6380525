// With no arguments, runs golden_input.txt and fails unless every output word is that of
// golden_output.txt. `testbench INPUT OUTPUT` runs INPUT and writes the words to OUTPUT.
//
// An input file holds the number of images, the seed, the first image's number, the samples, the
// dropout and exit_threshold registers, and then each image's codes. An output file has one line
// per image.
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "accelerator.h"

namespace {

long long next_number(std::istream& file) {
  long long number = 0;
  if (!(file >> number)) throw std::runtime_error("a file of vectors is missing or too short");
  return number;
}

std::vector<unsigned> run_image(std::istream& input, unsigned seed, unsigned number,
                                unsigned samples, unsigned dropout, unsigned exit_threshold) {
  hls::stream<ImageBeat> image;
  hls::stream<ResultBeat> result;
  for (int count = 1; count <= image_beats; ++count) {
    ImageBeat beat;
    beat.data = 0;
    for (int i = 0; i < values_per_beat; ++i)
      beat.data.range(16 * i + 15, 16 * i) = next_number(input) & 0xFFFF;
    beat.keep = -1;
    beat.strb = -1;
    beat.last = count == image_beats;
    image.write(beat);
  }
  accelerator(image, result, seed, number, samples, dropout, exit_threshold);
  std::vector<unsigned> words;
  for (int count = 1; count <= result_beats; ++count) {
    const ResultBeat beat = result.read();
    if (beat.last != (count == result_beats)) throw std::runtime_error("TLAST is misplaced");
    words.push_back(beat.data.to_uint());
  }
  return words;
}

// Calls `take` with each image's output words.
template <class Take>
void run_file(const std::string& path, Take take) {
  std::ifstream input(path);
  const long long images = next_number(input);
  const long long seed = next_number(input);
  const long long first_number = next_number(input);
  const long long samples = next_number(input);
  const long long dropout = next_number(input);
  const long long exit_threshold = next_number(input);
  for (long long image = 0; image < images; ++image)
    take(run_image(input, seed, first_number + image, samples, dropout, exit_threshold));
}

int check_golden_vectors() {
  std::ifstream golden("golden_output.txt");
  int images = 0;
  int mismatches = 0;
  run_file("golden_input.txt", [&](const std::vector<unsigned>& words) {
    std::vector<unsigned> expected(words.size());
    for (unsigned& word : expected) word = next_number(golden);
    ++images;
    if (words != expected) ++mismatches;
  });
  std::cout << mismatches << " of " << images << " images differ from the golden vectors\n";
  return images > 0 && mismatches == 0 ? 0 : 1;
}

int convert(const std::string& input, const std::string& path) {
  std::ofstream output(path);
  run_file(input, [&](const std::vector<unsigned>& words) {
    for (const unsigned word : words) output << word << ' ';
    output << std::endl;
  });
  if (!output) throw std::runtime_error("cannot write " + path);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc == 1) return check_golden_vectors();
    if (argc == 3) return convert(argv[1], argv[2]);
    std::cerr << "usage: testbench [INPUT OUTPUT]\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 2;
}
