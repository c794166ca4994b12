# frozen_string_literal: true

require 'json'

Facter.add(:sluice) do
  confine { Facter::Core::Execution.which('sluice') }
  setcode { JSON.parse(Facter::Core::Execution.execute('sluice facts --json', timeout: 30)) }
end
