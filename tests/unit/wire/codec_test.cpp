#include "wire/codec.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "wire/requests.h"
#include "wire/socket.h"

namespace sluice::wire {
namespace {

JobRecord sample_job() {
  JobSpec spec{.name = "caf\xe9", .nice = -5, .requeue = false, .arguments = {"", std::string(300, 'x')}};
  spec.resources.memory_per_node = 0;
  return {.key = JobKey{1ULL << 40},
          .id = 7,
          .spec = std::make_shared<JobSpec>(spec),
          .array = ArrayPart{.id = 7, .tasks = IndexSet::range(0, 9'999'999)}};
}

TEST(Codec, KeepsBytesZerosAndEmptyElements) {
  const auto job = decode<JobRecord>(encode(sample_job())).value();
  EXPECT_EQ(job.key, JobKey{1ULL << 40});
  EXPECT_EQ(job.spec->name, "caf\xe9");
  EXPECT_EQ(job.spec->nice, -5);
  EXPECT_EQ(job.spec->requeue, false);
  EXPECT_EQ(job.spec->resources.memory_per_node, 0);
  EXPECT_EQ(job.spec->resources.memory_per_cpu, std::nullopt);
  EXPECT_EQ(job.spec->arguments, sample_job().spec->arguments);
  EXPECT_EQ(job.array->tasks.size(), 10'000'000);
}

TEST(Codec, SkipsALaterReleasesFieldButNotItsJobOption) {
  const std::string field_999("\xb8\x3e\x01", 3);
  EXPECT_TRUE(decode<JobRecord>(encode(sample_job()) + field_999));
  const auto with_option = decode<JobRecord>("\x22\x03" + field_999);  // Field 4 is the spec.
  ASSERT_FALSE(with_option);
  EXPECT_TRUE(with_option.error().detail.contains("job option"));
}

TEST(Codec, RefusesAMessageThatWouldSwell) {
  Submit submit;
  const auto empty = encode(Request{.body = submit});
  ASSERT_TRUE(decode<Request>(empty));
  std::string components;
  for (int count = 0; count < 100'000; ++count) components += std::string("\x0a\x00", 2);
  const auto swollen = decode<Request>("\x1a\xc4\x9a\x0c\x12\xc0\x9a\x0c" + components);
  ASSERT_FALSE(swollen);
  EXPECT_TRUE(swollen.error().detail.contains("memory"));
}

TEST(Codec, RefusesAMessageWhoseAbsentPartWouldLackItsRecord) {
  const auto explanation_without_job = decode<Reply>(std::string("\xb2\x01\x00", 3));
  ASSERT_FALSE(explanation_without_job);
  EXPECT_EQ(explanation_without_job.error().detail, "a record is missing");
}

RC_GTEST_PROP(Codec, WhateverItAcceptsItCanWriteAgain, ()) {
  auto bytes = encode(Reply{JobPage{{{std::make_shared<JobRecord>(sample_job())}}}});
  for (int flips = *rc::gen::inRange(1, 4); flips > 0; --flips) {
    bytes[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()))] = *rc::gen::arbitrary<char>();
  }
  const auto reply = decode<Reply>(bytes);
  RC_ASSERT((reply ? decode<Reply>(encode(*reply)).has_value() : reply.error().code == ErrorCode::Malformed));
}

TEST(Frames, ArriveWholeAndWithinTheLimit) {
  std::string stream;
  append_frame(stream, "one");
  FrameBuffer buffer;
  buffer.append(stream.substr(0, 5));
  EXPECT_EQ(buffer.next().value(), std::nullopt);
  buffer.append(stream.substr(5) + "\xff\xff\xff\x7f");
  EXPECT_EQ(buffer.next().value(), "one");
  EXPECT_EQ(buffer.next().error().code, ErrorCode::TooLarge);
}

}  // namespace
}  // namespace sluice::wire
