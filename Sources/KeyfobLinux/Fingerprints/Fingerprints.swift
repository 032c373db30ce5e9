import KeyfobEngine

/// This user's fingerprints, as fprintd has them.
struct Fingerprints: Sendable {
  private let address: String
  private let tracker: EnrolmentTracker
  private let watch: BusWatch

  init(busAddress: String, enrolmentFile: String) {
    address = busAddress
    tracker = EnrolmentTracker(file: enrolmentFile)
    watch = BusWatch(address: busAddress, listener: tracker)
  }

  func sensors() -> Sensors {
    let deadline = Deadline(after: .seconds(2))
    guard let bus = try? BusConnection(address: address, by: deadline),
      let readers = try? FingerprintReader.all(on: bus, by: deadline), !readers.isEmpty
    else { return Sensors() }
    watch.catchUp()
    return Sensors(biometry: .fingerprint, enrolment: tracker.observe(readers).enrolment)
  }

  /// Nil if the reader is absent, busy or failing.
  func startVerification(by deadline: Deadline) -> Verification? {
    let deadline = deadline.shortened(to: .seconds(5))
    guard let bus = try? BusConnection(address: address, by: deadline),
      let readers = try? FingerprintReader.all(on: bus, by: deadline), let reader = tracker.observe(readers).reader
    else { return nil }
    return try? Verification(of: reader, on: bus, by: deadline)
  }
}
