<?xml version="1.0" encoding="UTF-8"?>
<!-- For the embedded robot. A peer that lists this machine as a static peer gets past
     localhost-only discovery, so participants on other hosts are ignored as well. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>room_for_images</transport_id>
      <type>SHM</type>
      <segment_size>4194304</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="local" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <ignoreParticipantFlags>FILTER_DIFFERENT_HOST</ignoreParticipantFlags>
        </discovery_config>
      </builtin>
      <userTransports>
        <transport_id>room_for_images</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
