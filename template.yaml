AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: macfleet, an autoscaler for CI on EC2 Macs and EC2 Fleets

Parameters:
  VpcId:
    Type: AWS::EC2::VPC::Id
    Description: The VPC for the default launch templates' security group
  SubnetIds:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Subnets of that VPC, with a route to Systems Manager. More zones mean fewer shortages
  FunctionSubnetIds:
    Type: String
    Default: ""
    AllowedPattern: "(subnet-[0-9a-z]{1,17}(,subnet-[0-9a-z]{1,17}){0,5})?"
    ConstraintDescription: must be empty, or up to 6 subnet ids with commas and no spaces
    Description: Optional. Private subnets, with a NAT gateway, for the two functions that call your CI system
  FunctionSecurityGroupIds:
    Type: String
    Default: ""
    AllowedPattern: "(sg-[0-9a-z]{1,17}(,sg-[0-9a-z]{1,17}){0,2})?"
    ConstraintDescription: must be empty, or up to 3 security group ids with commas and no spaces
    Description: Needed with FunctionSubnetIds. Those functions' security groups, which must allow outbound HTTPS
  AlertEmail:
    Type: String
    Default: ""
    Description: Optional. An address for alerts. Confirm the subscription that SNS sends to it
  SlackChannel:
    Type: String
    Default: ""
    AllowedPattern: "([0-9A-Z]+/[0-9A-Za-z]+)?"
    ConstraintDescription: must be empty, or WORKSPACE_ID/CHANNEL_ID, such as T0123ABCD/C0456EFGH
    Description: Optional. WORKSPACE_ID/CHANNEL_ID for alerts. First authorize the workspace in Amazon Q Developer in chat applications
  TeamsChannel:
    Type: String
    Default: ""
    AllowedPattern: "([0-9A-Fa-f-]{36}/[0-9A-Fa-f-]{36}/[^/]*%3[aA][^/]*%40[^/]*)?"
    ConstraintDescription: must be empty, or TENANT_ID/TEAM_ID/CHANNEL_ID, with the channel's id as in its link (19%3A...%40thread.tacv2)
    Description: Optional. TENANT_ID/TEAM_ID/CHANNEL_ID for alerts. First authorize the team in Amazon Q Developer in chat applications
  InstanceRoleArns:
    Type: CommaDelimitedList
    Default: ""
    Description: Optional. ARNs of the instance roles in your own launch templates
  KmsKeyArns:
    Type: CommaDelimitedList
    Default: ""
    Description: Optional. ARNs, not aliases, of the customer-managed keys of your images and volumes
  ImageParameterArns:
    Type: CommaDelimitedList
    Default: ""
    Description: Optional. ARNs of your own parameters that launch templates name with resolve:ssm
  AllowHostResourceGroups:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Lets macfleet tag, and so release, untagged hosts. Only pools that use a host resource group need it
  MacImageParameter:
    Type: String
    Default: /aws/service/ec2-macos/tahoe/arm64_mac/latest/image_id
    Description: The public parameter that names the default Mac image
  LinuxImageParameter:
    Type: String
    Default: /aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64
    Description: The public parameter that names the default Linux image
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [7, 14, 30, 90, 365]
    Description: How long the functions' logs are kept
  PermissionsBoundaryArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:iam::([0-9]{12}|aws):policy/.+)?"
    ConstraintDescription: must be empty, or the ARN of a managed policy
    Description: Optional. The ARN of a managed policy, to be the permissions boundary of every role in the stack
  SnapStart:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Shortens cold starts. Set it to false in a Region that lacks Lambda SnapStart

Conditions:
  HasEmail: !Not [!Equals [!Ref AlertEmail, ""]]
  HasFunctionSubnets: !And [!Not [!Equals [!Ref FunctionSubnetIds, ""]], !Not [!Equals [!Ref FunctionSecurityGroupIds, ""]]]
  HasSlack: !Not [!Equals [!Ref SlackChannel, ""]]
  HasTeams: !Not [!Equals [!Ref TeamsChannel, ""]]
  HasChat: !Or [!Condition HasSlack, !Condition HasTeams]
  HasRoles: !Not [!Equals [!Join ["", !Ref InstanceRoleArns], ""]]
  HasKeys: !Not [!Equals [!Join ["", !Ref KmsKeyArns], ""]]
  HasImageParameters: !Not [!Equals [!Join ["", !Ref ImageParameterArns], ""]]
  HostGroups: !Equals [!Ref AllowHostResourceGroups, "true"]
  HasBoundary: !Not [!Equals [!Ref PermissionsBoundaryArn, ""]]
  UseSnapStart: !Equals [!Ref SnapStart, "true"]

# agent/lib/bootstrap without its comments and empty lines. WiringTest compares the two.
Mappings:
  Agent:
    UserData:
      Bootstrap: |
        #!/bin/sh
        get_metadata() {
          printf 'url = "%s/latest/%s"\nheader = "X-aws-ec2-metadata-token%s"\n' "$metadata" "$1" "$2" |
            curl -q --silent --fail --noproxy '*' --config - --max-time 5 --request "${3:-GET}"
        }
        credential() {
          printf '%s\n' "$credentials" | sed -n "s/.*\"$1\" *: *\"\([^\"]*\)\".*/\1/p"
        }
        read_credentials() {
          if [ -n "${MACFLEET_ROOT:-}" ]; then
            metadata=$(grep -sx 'http://127\.0\.0\.1:[0-9]*' "$MACFLEET_ROOT/metadata-url") || return
          else
            metadata=http://169.254.169.254
          fi
          token=$(get_metadata api/token '-ttl-seconds: 60' PUT) &&
            role=$(get_metadata meta-data/iam/security-credentials/ ": $token") &&
            credentials=$(get_metadata "meta-data/iam/security-credentials/$role" ": $token") &&
            signer=$(printf 'user = "%s:%s"\nheader = "X-Amz-Security-Token: %s"' \
              "$(credential AccessKeyId)" "$(credential SecretAccessKey)" "$(credential Token)")
        }
        call_api() {
          reply='' outcome='the instance metadata service gave no credentials; the machine needs an instance profile'
          [ -n "${signer:-}" ] || read_credentials || return
          reply=$(printf 'url = "%s/%s"\n%s\n' "$endpoint" "$1" "$signer" |
            curl -q --silent --config - --aws-sigv4 "aws:amz:$region:execute-api" --connect-timeout 10 --max-time 35 \
              --write-out '\n%{http_code}' --header 'Content-Type: text/plain' --data-binary "$2")
          outcome="curl exit code $?, status $(printf '%s\n' "$reply" | tail -n 1)"
          reply=$(printf '%s\n' "$reply" | sed '$d')
          case $outcome in
            *' 0, status 200') return 0 ;;
            *' 2, status ') outcome='curl is older than 7.75, and cannot sign requests' ;;
            *403) outcome="status 403; the instance role must allow execute-api:Invoke on arn:*:execute-api:$region:*:*/macfleet/POST/*" ;;
            *401) outcome='status 401; the stack did not launch or adopt this machine, or knows it by another role' ;;
          esac
          reply='' signer=''
          return 1
        }
        take_lock() {
          ln -s $$ "$lock" 2>/dev/null && return
          outcome='another install is still running'
          kill -0 "$(readlink "$lock")" 2>/dev/null || rm -f "$lock"
          return 1
        }
        bootstrap() {
          endpoint=$1 region=$2 lock=${MACFLEET_ROOT:-}/var/run/macfleet-bootstrap.lock
          export PATH="${MACFLEET_ROOT:+$MACFLEET_ROOT/bin:}/usr/bin:/bin:/usr/sbin:/sbin"
          umask 077
          give_up=$(($(date +%s) + 180))
          until call_api install bootstrap=1 && take_lock; do
            if [ "$(date +%s)" -ge "$give_up" ]; then
              echo "cannot install the agent: $outcome" | tee -a "${MACFLEET_ROOT:-}/var/log/macfleet-agent.log" >&2
              exit 1
            fi
            sleep $((2 + $(od -An -N1 -tu1 /dev/urandom) % 10))
          done
          trap 'rm -f "$lock"' EXIT
          printf '%s\n' "$reply" | sh
        }

# `mvn package` builds the jar, and SkipBuild makes `sam build` leave it alone. CodeUri is on each function because
# `sam build` would not correct a relative path here.
# SAM publishes a version when a function's text changes, but not when a parameter's value does. So VersionDescription
# names the SnapStart parameter: a new description makes CloudFormation replace the version, and move the alias.
# Globals does not accept VersionDescription. It holds 256 characters, which limits the functions' subnets and groups.
Globals:
  Function:
    Runtime: java21
    Architectures: [arm64]
    MemorySize: 1024
    # Shorter than a pool's five-minute lock, so that no function can act after the lock that it renewed has expired.
    Timeout: 240
    AutoPublishAlias: live
    AutoPublishAliasAllProperties: true
    VersionDeletionPolicy: Delete
    SnapStart: !If [UseSnapStart, {ApplyOn: PublishedVersions}, !Ref AWS::NoValue]
    LoggingConfig: {LogGroup: !Ref Logs}
    PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
    Environment:
      Variables:
        STACK_NAME: !Ref AWS::StackName
        TABLE_NAME: !Ref Table
        POWERTOOLS_SERVICE_NAME: macfleet
        JAVA_TOOL_OPTIONS: -XX:+TieredCompilation -XX:TieredStopAtLevel=1

Resources:
  # ---- The config, and the guard against deletion

  ConfigLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      LayerName: !Sub ${AWS::StackName}-config
      ContentUri: config/

  # Runs Config's checks first, so that a bad deploy is refused before it changes what a rollback cannot restore: the
  # table's TTL, a launch template's version number, an email subscription, or the code that writes to the table. Those
  # resources depend on this one.
  ConfigCheck:
    Type: Custom::MacfleetConfigCheck
    Properties:
      ServiceToken: !GetAtt ConfigCheckFunction.Arn
      ServiceTimeout: 900
      ConfigLayer: !Ref ConfigLayer
      Subnets: !Ref SubnetIds
      FunctionSubnets: !Ref FunctionSubnetIds
      FunctionSecurityGroups: !Ref FunctionSecurityGroupIds
      HostGroups: !Ref AllowHostResourceGroups
      InstanceRoles: !Split [",", !Join [",", [!GetAtt MachineRole.Arn, !GetAtt LinuxRole.Arn, !Join [",", !Ref InstanceRoleArns]]]]
      KmsKeys: !Ref KmsKeyArns
      ImageParameters: !Ref ImageParameterArns

  # DeployFunction's code with a read-only role. It runs before the table is created or updated, so it cannot refer to
  # the table or to SurveyPolicy, and asks CloudFormation for the table's name.
  ConfigCheckFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Checks the config before a deploy changes anything
      Handler: macfleet.lambda.DeployHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      AutoPublishAlias: ""
      SnapStart: !Ref AWS::NoValue
      Layers: [!Ref ConfigLayer]
      Environment: {Variables: {TABLE_NAME: ""}}
      Policies:
        - Statement:
            - Effect: Allow
              Action: [cloudformation:DescribeStackResource, cloudformation:DescribeStacks]
              Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}-Table-*
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [config, macfleet, access]}
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}-Table-*
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [macfleet, access, jobs, runners]}
            - Effect: Allow
              Action: iam:GetInstanceProfile
              Resource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:instance-profile/*
            # To see whether a user's own instance role may call the agents' API.
            - Effect: Allow
              Action: iam:SimulatePrincipalPolicy
              Resource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/*
            - Effect: Allow
              Action:
                - cloudwatch:DescribeAlarms
                - cloudwatch:GetMetricData
                - ec2:DescribeCapacityReservations
                - ec2:DescribeHosts
                - ec2:DescribeImages
                - ec2:DescribeInstances
                - ec2:DescribeInstanceStatus
                - ec2:DescribeInstanceTypeOfferings
                - ec2:DescribeInstanceTypes
                - ec2:DescribeLaunchTemplateVersions
                - ec2:DescribeRouteTables
                - ec2:DescribeSecurityGroups
                - ec2:DescribeSnapshots
                - ec2:DescribeSubnets
                - ec2:GetEbsDefaultKmsKeyId
                - ec2:GetEbsEncryptionByDefault
                - ec2:GetGroupsForCapacityReservation
                - ec2:GetSecurityGroupsForVpc
                - kms:DescribeKey
                - ssm:DescribeInstanceInformation
                - ssm:GetCommandInvocation
              Resource: "*"
            - Effect: Allow
              Action: ssm:GetParameters
              Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}::parameter/aws/service/*
            - !If
              - HasImageParameters
              - Effect: Allow
                Action: ssm:GetParameters
                Resource: !Ref ImageParameterArns
              - !Ref AWS::NoValue

  # Stores pools.yaml, and refuses to be deleted while any pool has a host or a machine. It depends on every other
  # resource, so CloudFormation deletes it first, and a refused deletion leaves the whole autoscaler running.
  Config:
    Type: Custom::MacfleetConfig
    DependsOn:
      - AgentApiPermission
      - AgentApiPolicy
      - AgentApiStage
      - AgentCacheRoute
      - AgentLogRoute
      - AgentInstallRoute
      - AgentRunnerRoute
      - AlarmActionPermission
      - AlarmEventPermission
      - AlarmSubscription
      - ApiStage
      - CacheBucketPolicy
      - Dashboard
      - DeadLettersPolicy
      - MachineEcrPolicy
      - SchedulePermission
      - SecretsPermission
      - SpotWarningPermission
      - WebhookPermission
      - WebhookRoute
    Properties:
      ServiceToken: !GetAtt DeployFunction.Arn
      ServiceTimeout: 900
      # An edit to pools.yaml makes a new layer version, which updates this resource.
      ConfigLayer: !Ref ConfigLayer
      EndpointUrl: !GetAtt Api.ApiEndpoint
      AgentApiUrl: !Sub ${AgentApi.ApiEndpoint}/macfleet
      LinuxRoleId: !GetAtt LinuxRole.RoleId
      Subnets: !Ref SubnetIds
      HostGroups: !Ref AllowHostResourceGroups
      InstanceRoles: !Split [",", !Join [",", [!GetAtt MachineRole.Arn, !GetAtt LinuxRole.Arn, !Join [",", !Ref InstanceRoleArns]]]]
      KmsKeys: !Ref KmsKeyArns
      ImageParameters: !Ref ImageParameterArns
      # The version is given by number, since CloudFormation never moves a launch template's $Default.
      MacTemplate: {Id: !Ref MacLaunchTemplate, Version: !GetAtt MacLaunchTemplate.LatestVersionNumber}
      LinuxTemplate: {Id: !Ref LinuxLaunchTemplate, Version: !GetAtt LinuxLaunchTemplate.LatestVersionNumber}
      MacAgentTemplate: {Id: !Ref MacAgentLaunchTemplate, Version: !GetAtt MacAgentLaunchTemplate.LatestVersionNumber}
      LinuxAgentTemplate: {Id: !Ref LinuxAgentLaunchTemplate, Version: !GetAtt LinuxAgentLaunchTemplate.LatestVersionNumber}
      # Not read. DependsOn cannot name a resource that has a condition.
      ChatChannels: [!If [HasSlack, !Ref SlackAlerts, ""], !If [HasTeams, !Ref TeamsAlerts, ""]]

  # No alias, which would keep an old layer, and no SnapStart, which would hide the cause of a failure.
  DeployFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Checks and stores the config, and guards the stack against deletion
      Handler: macfleet.lambda.DeployHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      AutoPublishAlias: ""
      SnapStart: !Ref AWS::NoValue
      Layers: [!Ref ConfigLayer]
      Environment: {Variables: {CACHE_BUCKET: !Ref CacheBucket}}
      Policies:
        - !Ref SurveyPolicy
        - Statement:
            # To delete a pool's cache when its settings change, and to empty the bucket before the stack is deleted.
            - Effect: Allow
              Action: [s3:ListBucket, s3:ListBucketMultipartUploads]
              Resource: !GetAtt CacheBucket.Arn
            - Effect: Allow
              Action: [s3:AbortMultipartUpload, s3:DeleteObject]
              Resource: !Sub ${CacheBucket.Arn}/*
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [macfleet, runners]}
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [config, macfleet, access]}
            - Effect: Allow
              Action: dynamodb:DeleteItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [config, macfleet, access, runners]}
            # To tell a rollback, which is never refused, from a deploy.
            - Effect: Allow
              Action: cloudformation:DescribeStacks
              Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
            # To see whether a pool uses a role or a key that a deploy drops.
            - Effect: Allow
              Action: iam:GetInstanceProfile
              Resource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:instance-profile/*
            - Effect: Allow
              Action: [ec2:DescribeSnapshots, ec2:GetEbsDefaultKmsKeyId, ec2:GetEbsEncryptionByDefault, kms:DescribeKey]
              Resource: "*"

  Table:
    Type: AWS::DynamoDB::Table
    DependsOn: ConfigCheck
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}, {AttributeName: sk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  # When an upgrade creates this resource, it empties the table's config partition. After a downgrade to a release
  # without that partition, it would still hold the config from before the downgrade.
  ConfigPartition:
    Type: Custom::MacfleetConfigPartition
    Properties:
      ServiceToken: !GetAtt DeployFunction.Arn
      ServiceTimeout: 900

  # ---- The pools' caches

  # Config empties it when the stack is deleted.
  CacheBucket:
    Type: AWS::S3::Bucket
    DependsOn: ConfigCheck
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        Rules:
          - {Status: Enabled, ExpirationInDays: 14, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}

  # Only the runner function may read or write caches, since a user's own machine role may allow s3:GetObject on every
  # bucket. Machines use URLs that the runner function has presigned.
  CacheBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref CacheBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: [s3:GetObject*, s3:PutObject*]
            Resource: !Sub ${CacheBucket.Arn}/*
            Condition:
              ArnNotEquals: {"aws:PrincipalArn": !GetAtt RunnerFunctionRole.Arn}
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt CacheBucket.Arn, !Sub "${CacheBucket.Arn}/*"]
            Condition:
              Bool: {"aws:SecureTransport": "false"}

  # ---- The CI systems' secrets

  # Under the default aws/ssm key, any role with ssm:GetParameter could read the secrets, and
  # AmazonSSMManagedInstanceCore grants that. This key's policy defers to IAM, so a role also needs kms:Decrypt. The
  # secrets outlive the stack, and so must the key.
  SecretsKey:
    Type: AWS::KMS::Key
    DependsOn: ConfigCheck
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: !Sub Encrypts the parameters under /macfleet/${AWS::StackName}/secrets
      KeyPolicy:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {AWS: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:root"}
            Action: kms:*
            Resource: "*"

  # Runs on a schedule, and not as a custom resource. A custom resource would move the secrets while the deploy can
  # still roll back.
  SecretsFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Moves secrets to the stack's key, once no deploy is under way
      Handler: macfleet.lambda.SecretsHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      AutoPublishAlias: ""
      SnapStart: !Ref AWS::NoValue
      DeadLetterQueue: {Type: SQS, TargetArn: !GetAtt DeadLetters.Arn}
      Policies:
        - !Ref CredentialsPolicy
        - !Ref WebhookSecretsPolicy
        - Statement:
            - Effect: Allow
              Action: cloudformation:DescribeStacks
              Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
            - Effect: Allow
              Action: ssm:DescribeParameters
              Resource: "*"
            - Effect: Allow
              Action: ssm:PutParameter
              Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/secrets/*
            # GenerateDataKey is for an account whose parameters are in the advanced tier by default.
            - Effect: Allow
              Action: [kms:Encrypt, kms:GenerateDataKey]
              Resource: !GetAtt SecretsKey.Arn
              Condition:
                StringLike:
                  kms:ViaService: !Sub ssm.${AWS::Region}.amazonaws.com*
                  kms:EncryptionContext:PARAMETER_ARN:
                    - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/secrets/*
            - Effect: Allow
              Action: ssm:DeleteParameter
              Resource:
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/credentials/*
                - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/webhook/*

  SecretsRule:
    Type: AWS::Events::Rule
    Properties:
      Description: Looks for secrets that are not under the stack's key
      ScheduleExpression: rate(5 minutes)
      Targets:
        - Id: secrets
          Arn: !GetAtt SecretsFunction.Arn

  SecretsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref SecretsFunction
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt SecretsRule.Arn

  # ---- Triggers

  TriggerFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Looks at the pools, and starts an execution for each that has work
      Handler: macfleet.lambda.TriggerHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart} ${FunctionSubnetIds} ${FunctionSecurityGroupIds}
      VpcConfig: !If
        - HasFunctionSubnets
        - {SubnetIds: !Split [",", !Ref FunctionSubnetIds], SecurityGroupIds: !Split [",", !Ref FunctionSecurityGroupIds]}
        - !Ref AWS::NoValue
      DeadLetterQueue: {Type: SQS, TargetArn: !GetAtt DeadLetters.Arn}
      Environment:
        Variables:
          STATE_MACHINE_ARN: !Ref StateMachine
          ALERT_TOPIC_ARN: !Ref AlertTopic
          CHAT_TOPIC_ARN: !Ref ChatTopic
      Policies:
        - !Ref StatePolicy
        - !Ref SurveyPolicy
        - !Ref CredentialsPolicy
        - !Ref NoNetworkInterfacesPolicy
        - !Ref EnrolPolicy
        - Statement:
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [jobs, runners, history]}
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [history]}
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [access, jobs, history]}
            - Effect: Allow
              Action: dynamodb:DeleteItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [macfleet, access, jobs, runners, history]}
            - Effect: Allow
              Action: states:StartExecution
              Resource: !Ref StateMachine
            # Neither action can be limited to a resource.
            - Effect: Allow
              Action: [ec2:DescribeSpotPriceHistory, pricing:GetProducts]
              Resource: "*"
            # For a pool that cannot be planned, and so has no execution to send its alert.
            - Effect: Allow
              Action: sns:Publish
              Resource: [!Ref AlertTopic, !Ref ChatTopic]

  ScheduleRule:
    Type: AWS::Events::Rule
    Properties:
      Description: The one-minute pass
      ScheduleExpression: rate(1 minute)
      Targets:
        - Id: trigger
          Arn: !Ref TriggerFunction.Alias
          DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  SchedulePermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref TriggerFunction.Alias
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt ScheduleRule.Arn

  AlarmEventRule:
    Type: AWS::Events::Rule
    Properties:
      Description: Alarms that fire. The trigger ignores those that no pool names
      EventPattern:
        source: [aws.cloudwatch]
        detail-type: [CloudWatch Alarm State Change]
        detail: {state: {value: [ALARM]}}
      Targets:
        - Id: trigger
          Arn: !Ref TriggerFunction.Alias
          DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  AlarmEventPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref TriggerFunction.Alias
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt AlarmEventRule.Arn

  SpotWarningRule:
    Type: AWS::Events::Rule
    Properties:
      Description: Spot machines that EC2 is about to take back
      EventPattern:
        source: [aws.ec2]
        detail-type: [EC2 Spot Instance Interruption Warning]
      Targets:
        - Id: trigger
          Arn: !Ref TriggerFunction.Alias
          DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  SpotWarningPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref TriggerFunction.Alias
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt SpotWarningRule.Arn

  AlarmActionPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref TriggerFunction.Alias
      Action: lambda:InvokeFunction
      Principal: lambda.alarms.cloudwatch.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:cloudwatch:${AWS::Region}:${AWS::AccountId}:alarm:*

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    DependsOn: AlarmTopicPermission
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: lambda
      Endpoint: !Ref TriggerFunction.Alias

  AlarmTopicPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref TriggerFunction.Alias
      Action: lambda:InvokeFunction
      Principal: sns.amazonaws.com
      SourceArn: !Ref AlarmTopic

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 345600
      SqsManagedSseEnabled: true

  DeadLettersPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref DeadLetters]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt DeadLetters.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: [!GetAtt ScheduleRule.Arn, !GetAtt AlarmEventRule.Arn, !GetAtt SpotWarningRule.Arn]

  # ---- The connectors' two APIs. Their functions have no EC2 rights, and each can write one partition of the table.

  # Reads pools.yaml, and disables both APIs' endpoints if no pool has a connector.
  EndpointSwitch:
    Type: Custom::MacfleetEndpointSwitch
    Properties:
      ServiceToken: !GetAtt DeployFunction.Arn
      ServiceTimeout: 900
      ConfigLayer: !Ref ConfigLayer

  # For webhooks. No machine is told its address.
  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP
      DisableExecuteApiEndpoint: !GetAtt EndpointSwitch.Disabled

  # The burst is the lowest default quota of any Region, and with this rate admits 5,000 requests in ten seconds.
  ApiStage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref Api
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingBurstLimit: 1250, ThrottlingRateLimit: 400}

  WebhookFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Stores the jobs that GitHub's signed webhooks describe
      Handler: macfleet.lambda.WebhookHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Timeout: 10
      Environment:
        Variables:
          ALARM_TOPIC_ARN: !Ref AlarmTopic
      Policies:
        - !Ref WebhookSecretsPolicy
        - Statement:
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [access, jobs]}
            - Effect: Allow
              Action: [dynamodb:DeleteItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [jobs]}
            # To wake the trigger.
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref AlarmTopic

  WebhookIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !Ref WebhookFunction.Alias
      PayloadFormatVersion: "2.0"

  WebhookRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /github/{host}/{owner}
      Target: !Sub integrations/${WebhookIntegration}

  WebhookPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref WebhookFunction.Alias
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*/POST/github/*

  # For machines. API Gateway refuses every request that is not signed by a role of this account that may invoke it.
  AgentApi:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub ${AWS::StackName}-agents
      ProtocolType: HTTP
      DisableExecuteApiEndpoint: !GetAtt EndpointSwitch.Disabled

  # Do not rename the stage: users' own instance roles are granted execute-api:Invoke on it by name.
  AgentApiStage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref AgentApi
      StageName: macfleet
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingBurstLimit: 1250, ThrottlingRateLimit: 400}

  RunnerFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Gives a machine its agent, and the agent a runner for one job
      Handler: macfleet.lambda.RunnerHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart} ${FunctionSubnetIds} ${FunctionSecurityGroupIds}
      VpcConfig: !If
        - HasFunctionSubnets
        - {SubnetIds: !Split [",", !Ref FunctionSubnetIds], SecurityGroupIds: !Split [",", !Ref FunctionSecurityGroupIds]}
        - !Ref AWS::NoValue
      Timeout: 29
      Environment: {Variables: {CACHE_BUCKET: !Ref CacheBucket}}
      Policies:
        - !Ref CredentialsPolicy
        - !Ref NoNetworkInterfacesPolicy
        - Statement:
            # NoNetworkInterfacesPolicy leaves this action out, since the trigger's code needs it.
            - Effect: Deny
              Action: ec2:DescribeSubnets
              Resource: "*"
              Condition:
                "Null": {"lambda:SourceFunctionArn": "false"}
            - Effect: Allow
              Action: [s3:AbortMultipartUpload, s3:DeleteObject, s3:GetObject, s3:ListMultipartUploadParts, s3:PutObject]
              Resource: !Sub ${CacheBucket.Arn}/*
            # Without ListBucket, S3 answers 403 and not 404 for a missing object, and the agent could not report the
            # cache as missing.
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt CacheBucket.Arn
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [access, jobs, runners]}
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [runners]}

  AgentIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref AgentApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !Ref RunnerFunction.Alias
      PayloadFormatVersion: "2.0"

  AgentInstallRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref AgentApi
      RouteKey: POST /install
      AuthorizationType: AWS_IAM
      Target: !Sub integrations/${AgentIntegration}

  AgentRunnerRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref AgentApi
      RouteKey: POST /runner
      AuthorizationType: AWS_IAM
      Target: !Sub integrations/${AgentIntegration}

  AgentCacheRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref AgentApi
      RouteKey: POST /cache
      AuthorizationType: AWS_IAM
      Target: !Sub integrations/${AgentIntegration}

  AgentLogRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref AgentApi
      RouteKey: POST /log
      AuthorizationType: AWS_IAM
      Target: !Sub integrations/${AgentIntegration}

  AgentApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref RunnerFunction.Alias
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${AgentApi}/macfleet/POST/*

  # ---- The state machine and its steps

  StateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Type: STANDARD
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      DefinitionUri: statemachine/reconcile.asl.json
      DefinitionSubstitutions:
        Partition: !Ref AWS::Partition
        AcceptFunction: !Ref AcceptFunction.Alias
        PlanFunction: !Ref PlanFunction.Alias
        ClaimFunction: !Ref ClaimFunction.Alias
        AllocateFunction: !Ref AllocateFunction.Alias
        LaunchMacsFunction: !Ref LaunchMacsFunction.Alias
        LaunchFleetFunction: !Ref LaunchFleetFunction.Alias
        RunnerFunction: !Ref RunnerFunction.Alias
        DrainFunction: !Ref DrainFunction.Alias
        TerminateFunction: !Ref TerminateFunction.Alias
        ReleaseFunction: !Ref ReleaseFunction.Alias
        UnlockFunction: !Ref UnlockFunction.Alias
        ReportFunction: !Ref ReportFunction.Alias
      Policies:
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource:
                - !Ref AcceptFunction.Alias
                - !Ref PlanFunction.Alias
                - !Ref ClaimFunction.Alias
                - !Ref AllocateFunction.Alias
                - !Ref LaunchMacsFunction.Alias
                - !Ref LaunchFleetFunction.Alias
                - !Ref RunnerFunction.Alias
                - !Ref DrainFunction.Alias
                - !Ref TerminateFunction.Alias
                - !Ref ReleaseFunction.Alias
                - !Ref UnlockFunction.Alias
                - !Ref ReportFunction.Alias
            - !If
              - HostGroups
              - Effect: Allow
                Action: resource-groups:UngroupResources
                Resource: !Sub arn:${AWS::Partition}:resource-groups:${AWS::Region}:${AWS::AccountId}:group/*
              - !Ref AWS::NoValue

  AcceptFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Checks an execution's input, and stores a request or plans every pool
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: ACCEPT}}
      Policies:
        - !Ref StatePolicy
        - !Ref SurveyPolicy
        - Statement:
            # To disown a pool's agents.
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [access]}

  PlanFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Locks a pool and plans its pass
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: PLAN}}
      Policies:
        - !Ref StatePolicy
        - !Ref SurveyPolicy

  ClaimFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Tags adopted Macs and the hosts that a group allocates
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: CLAIM}}
      Policies:
        - !Ref StatePolicy
        - Statement:
            # IAM cannot ask which host a Mac is on, so this is any Mac that no stack or Auto Scaling group owns.
            - Effect: Allow
              Action: ec2:CreateTags
              Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
              Condition:
                StringLike:
                  aws:RequestTag/macfleet:pool: !Sub ${AWS::StackName}/*
                  ec2:InstanceType: mac*
                ForAllValues:StringEquals: {"aws:TagKeys": ["macfleet:pool", "macfleet:template", "macfleet:adopted"]}
                "Null":
                  aws:ResourceTag/macfleet:pool: "true"
                  aws:ResourceTag/aws:autoscaling:groupName: "true"
            - !If
              - HostGroups
              - Effect: Allow
                Action: ec2:CreateTags
                Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:dedicated-host/*
                Condition:
                  StringLike: {"aws:RequestTag/macfleet:pool": !Sub "${AWS::StackName}/*"}
                  "Null": {"aws:ResourceTag/macfleet:pool": "true"}
              - !Ref AWS::NoValue

  AllocateFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Allocates Mac hosts, after a dry run of their launch
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: ALLOCATE}}
      Policies:
        - !Ref StatePolicy
        - !Ref LaunchPolicy
        - Statement:
            - Effect: Allow
              Action: [ec2:DescribeHosts, ec2:DescribeLaunchTemplateVersions]
              Resource: "*"
            - Effect: Allow
              Action: ec2:AllocateHosts
              Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:dedicated-host/*
              Condition:
                StringLike: {"aws:RequestTag/macfleet:pool": !Sub "${AWS::StackName}/*"}
            - Effect: Allow
              Action: ec2:CreateTags
              Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:dedicated-host/*
              Condition:
                StringEquals: {"ec2:CreateAction": AllocateHosts}

  LaunchMacsFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Launches Macs
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: LAUNCH_MACS}}
      Policies:
        - !Ref StatePolicy
        - !Ref LaunchPolicy
        - !Ref EnrolPolicy
        - Statement:
            - Effect: Allow
              Action: ec2:DescribeLaunchTemplateVersions
              Resource: "*"

  LaunchFleetFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Launches instant fleets
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: LAUNCH_FLEET}}
      Policies:
        - !Ref StatePolicy
        - !Ref LaunchPolicy
        - !Ref EnrolPolicy
        - Statement:
            - Effect: Allow
              Action: [ec2:DescribeCapacityReservations, ec2:DescribeLaunchTemplateVersions]
              Resource: "*"
            - Effect: Allow
              Action: ec2:CreateLaunchTemplateVersion
              Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:launch-template/${SecurityGroupsLaunchTemplate}
            - Effect: Allow
              Action: ec2:CreateFleet
              Resource:
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:fleet/*
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
              Condition:
                StringLike: {"aws:RequestTag/macfleet:pool": !Sub "${AWS::StackName}/*"}
            - Effect: Allow
              Action: ec2:CreateFleet
              Resource:
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:capacity-reservation/*
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:image/*
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:launch-template/*
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:network-interface/*
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:placement-group/*
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:subnet/*
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:volume/*
            - Effect: Allow
              Action: ec2:CreateTags
              Resource: "*"
              Condition:
                StringEquals: {"ec2:CreateAction": CreateFleet}
            # An account's first Spot launch creates Spot's own role.
            - Effect: Allow
              Action: iam:CreateServiceLinkedRole
              Resource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/aws-service-role/spot.amazonaws.com/*

  DrainFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Sends drains and probes
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: DRAIN}}
      Policies:
        - !Ref StatePolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [access, runners]}
            - Effect: Allow
              Action: ssm:SendCommand
              Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
              Condition:
                StringLike: {"ssm:resourceTag/macfleet:pool": !Sub "${AWS::StackName}/*"}
            - Effect: Allow
              Action: ssm:SendCommand
              Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}::document/AWS-RunShellScript

  TerminateFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Terminates or reboots drained machines
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: TERMINATE}}
      Policies:
        - !Ref StatePolicy
        - Statement:
            - Effect: Allow
              Action: ssm:GetCommandInvocation
              Resource: "*"
            - Effect: Allow
              Action: [ec2:RebootInstances, ec2:TerminateInstances]
              Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
              Condition:
                StringLike: {"aws:ResourceTag/macfleet:pool": !Sub "${AWS::StackName}/*"}

  ReleaseFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Releases hosts, and hands back those marked to keep
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: RELEASE}}
      Policies:
        - !Ref StatePolicy
        - Statement:
            - Effect: Allow
              Action: ec2:ReleaseHosts
              Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:dedicated-host/*
              Condition:
                StringLike: {"aws:ResourceTag/macfleet:pool": !Sub "${AWS::StackName}/*"}
                StringNotEquals: {"aws:ResourceTag/macfleet:keep": "true"}
            - Effect: Allow
              Action: ec2:DeleteTags
              Resource:
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:dedicated-host/*
                - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
              Condition:
                StringLike: {"aws:ResourceTag/macfleet:pool": !Sub "${AWS::StackName}/*"}
                ForAllValues:StringEquals:
                  aws:TagKeys: ["macfleet:pool", "macfleet:purchase", "macfleet:template", "macfleet:adopted", "macfleet:no-other-agent"]
                "Null": {"aws:TagKeys": "false"}

  UnlockFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Sends alerts and gives back a pool's lock
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment:
        Variables:
          STEP: UNLOCK
          ALERT_TOPIC_ARN: !Ref AlertTopic
          CHAT_TOPIC_ARN: !Ref ChatTopic
          ALARM_TOPIC_ARN: !Ref AlarmTopic
      Policies:
        - !Ref StatePolicy
        - Statement:
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [history]}
            - Effect: Allow
              Action: sns:Publish
              Resource: [!Ref AlertTopic, !Ref ChatTopic]
            # To wake the trigger for the jobs that came while the pool was locked.
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [jobs]}
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref AlarmTopic

  ReportFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      Description: Makes an execution's output
      Handler: macfleet.lambda.StepHandler::handleRequest
      CodeUri: functions/target/macfleet-lambda.jar
      VersionDescription: !Sub SnapStart=${SnapStart}
      Environment: {Variables: {STEP: REPORT}}

  # ---- Permissions that functions share

  StatePolicy:
    Type: AWS::IAM::ManagedPolicy
    DependsOn: ConfigPartition
    Properties:
      Description: Reads and writes the pools' state
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:PutItem]
            Resource: !GetAtt Table.Arn
            Condition:
              ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [macfleet]}

  SurveyPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Looks at pools, and changes nothing
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: dynamodb:GetItem
            Resource: !GetAtt Table.Arn
            Condition:
              ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [config, access]}
          - Effect: Allow
            Action: dynamodb:Query
            Resource: !GetAtt Table.Arn
            Condition:
              ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [macfleet, access, jobs, runners]}
          - Effect: Allow
            Action:
              - cloudwatch:DescribeAlarms
              - cloudwatch:GetMetricData
              - ec2:DescribeCapacityReservations
              - ec2:DescribeHosts
              - ec2:DescribeImages
              - ec2:DescribeInstances
              - ec2:DescribeInstanceStatus
              - ec2:DescribeInstanceTypeOfferings
              - ec2:DescribeInstanceTypes
              - ec2:DescribeLaunchTemplateVersions
              - ec2:DescribeSubnets
              - ec2:GetGroupsForCapacityReservation
              - ec2:GetSecurityGroupsForVpc
              - ssm:DescribeInstanceInformation
              - ssm:GetCommandInvocation
            Resource: "*"
          - Effect: Allow
            Action: ssm:GetParameters
            Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}::parameter/aws/service/*
          - !If
            - HasImageParameters
            - Effect: Allow
              Action: ssm:GetParameters
              Resource: !Ref ImageParameterArns
            - !Ref AWS::NoValue

  # This policy and the next name both a secret's parameter and its former path. Until SecretsFunction has moved a
  # secret, it may be under the key of a deleted stack of the same name. So kms:Decrypt allows any key, and is limited
  # by the parameter's ARN.
  CredentialsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Reads the CI systems' credentials
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameter
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/secrets/credentials/*
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/credentials/*
          - Effect: Allow
            Action: kms:Decrypt
            Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:${AWS::AccountId}:key/*
            Condition:
              StringLike:
                kms:ViaService: !Sub ssm.${AWS::Region}.amazonaws.com*
                kms:EncryptionContext:PARAMETER_ARN:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/secrets/credentials/*
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/credentials/*

  WebhookSecretsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Reads the webhooks' secrets
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameter
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/secrets/webhook/*
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/webhook/*
          - Effect: Allow
            Action: kms:Decrypt
            Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:${AWS::AccountId}:key/*
            Condition:
              StringLike:
                kms:ViaService: !Sub ssm.${AWS::Region}.amazonaws.com*
                kms:EncryptionContext:PARAMETER_ARN:
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/secrets/webhook/*
                  - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/macfleet/${AWS::StackName}/webhook/*

  # SAM gives AWSLambdaVPCAccessExecutionRole to a function that has VpcConfig, whatever its condition. Lambda needs that to make
  # network interfaces, and to delete them after the subnets are taken away. Only the function's code has lambda:SourceFunctionArn.
  NoNetworkInterfacesPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Keeps a function's code from using what Lambda needs for its network interfaces
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Action:
              - ec2:AssignPrivateIpAddresses
              - ec2:CreateNetworkInterface
              - ec2:DeleteNetworkInterface
              - ec2:DescribeNetworkInterfaces
              - ec2:DetachNetworkInterface
              - ec2:UnassignPrivateIpAddresses
            Resource: "*"
            Condition:
              "Null": {"lambda:SourceFunctionArn": "false"}

  EnrolPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Looks up a machine's role, and lets it call the agents' API
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: iam:GetInstanceProfile
            Resource: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:instance-profile/*
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:PutItem]
            Resource: !GetAtt Table.Arn
            Condition:
              ForAllValues:StringEquals: {"dynamodb:LeadingKeys": [access]}

  LaunchPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Launches machines that carry this stack's tag
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ec2:RunInstances
            Resource: !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:${AWS::AccountId}:instance/*
            Condition:
              StringLike: {"aws:RequestTag/macfleet:pool": !Sub "${AWS::StackName}/*"}
          - Effect: Allow
            Action: ec2:RunInstances
            Resource:
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:capacity-reservation/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:image/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:key-pair/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:launch-template/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:network-interface/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:placement-group/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:security-group/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:snapshot/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:spot-instances-request/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:subnet/*
              - !Sub arn:${AWS::Partition}:ec2:${AWS::Region}:*:volume/*
              - !Sub arn:${AWS::Partition}:license-manager:${AWS::Region}:*:license-configuration:*
              - !Sub arn:${AWS::Partition}:resource-groups:${AWS::Region}:*:group/*
          - Effect: Allow
            Action: ec2:CreateTags
            Resource: "*"
            Condition:
              StringEquals: {"ec2:CreateAction": RunInstances}
          - Effect: Allow
            Action: iam:PassRole
            Resource: [!GetAtt MachineRole.Arn, !GetAtt LinuxRole.Arn]
          - !If
            - HasRoles
            - Effect: Allow
              Action: iam:PassRole
              Resource: !Ref InstanceRoleArns
              Condition:
                StringLike: {"iam:PassedToService": ec2.amazonaws.com*}
            - !Ref AWS::NoValue
          - Effect: Allow
            Action: ssm:GetParameters
            Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}::parameter/aws/service/*
          - !If
            - HasImageParameters
            - Effect: Allow
              Action: ssm:GetParameters
              Resource: !Ref ImageParameterArns
            - !Ref AWS::NoValue
          - !If
            - HasKeys
            - Effect: Allow
              Action: [kms:CreateGrant, kms:Decrypt, kms:DescribeKey, kms:GenerateDataKeyWithoutPlaintext, kms:ReEncrypt*]
              Resource: !Ref KmsKeyArns
              Condition:
                StringLike: {"kms:ViaService": ec2.*.amazonaws.com}
            - !Ref AWS::NoValue

  # ---- The default machines

  # The image is resolved at each launch, so a newer AMI from AWS makes no new template version and starts no rollout.
  # The EBS key is named because the account's default may be a customer-managed key, which the stack is not allowed to
  # use.
  MacLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    DependsOn: ConfigCheck
    Properties:
      LaunchTemplateData:
        ImageId: !Sub resolve:ssm:${MacImageParameter}
        IamInstanceProfile: {Arn: !GetAtt MachineProfile.Arn}
        SecurityGroupIds: [!GetAtt MachineSecurityGroup.GroupId]
        MetadataOptions: {HttpEndpoint: enabled, HttpTokens: required}
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
            Ebs: {VolumeType: gp3, VolumeSize: 200, Encrypted: true, KmsKeyId: alias/aws/ebs, DeleteOnTermination: true}

  LinuxLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    DependsOn: ConfigCheck
    Properties:
      LaunchTemplateData:
        ImageId: !Sub resolve:ssm:${LinuxImageParameter}
        IamInstanceProfile: {Arn: !GetAtt LinuxProfile.Arn}
        SecurityGroupIds: [!GetAtt MachineSecurityGroup.GroupId]
        MetadataOptions: {HttpEndpoint: enabled, HttpTokens: required}
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs: {VolumeType: gp3, VolumeSize: 50, Encrypted: true, KmsKeyId: alias/aws/ebs, DeleteOnTermination: true}

  # The Mac and Linux templates for pools with a connector. User data starts the agent at boot, and a hop limit of 1
  # keeps the instance role from containers and VMs.
  MacAgentLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    DependsOn: ConfigCheck
    Properties:
      LaunchTemplateData:
        ImageId: !Sub resolve:ssm:${MacImageParameter}
        IamInstanceProfile: {Arn: !GetAtt MachineProfile.Arn}
        SecurityGroupIds: [!GetAtt MachineSecurityGroup.GroupId]
        MetadataOptions: {HttpEndpoint: enabled, HttpTokens: required, HttpPutResponseHopLimit: 1}
        UserData:
          Fn::Base64: !Join ["", [!FindInMap [Agent, UserData, Bootstrap], !Sub "bootstrap ${AgentApi.ApiEndpoint}/macfleet ${AWS::Region}\n"]]
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
            Ebs: {VolumeType: gp3, VolumeSize: 200, Encrypted: true, KmsKeyId: alias/aws/ebs, DeleteOnTermination: true}

  # A machine that has run its one job powers itself off.
  LinuxAgentLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    DependsOn: ConfigCheck
    Properties:
      LaunchTemplateData:
        ImageId: !Sub resolve:ssm:${LinuxImageParameter}
        IamInstanceProfile: {Arn: !GetAtt LinuxProfile.Arn}
        SecurityGroupIds: [!GetAtt MachineSecurityGroup.GroupId]
        MetadataOptions: {HttpEndpoint: enabled, HttpTokens: required, HttpPutResponseHopLimit: 1}
        InstanceInitiatedShutdownBehavior: terminate
        UserData:
          Fn::Base64: !Join ["", [!FindInMap [Agent, UserData, Bootstrap], !Sub "bootstrap ${AgentApi.ApiEndpoint}/macfleet ${AWS::Region}\n"]]
        BlockDeviceMappings:
          - DeviceName: /dev/xvda
            Ebs: {VolumeType: gp3, VolumeSize: 50, Encrypted: true, KmsKeyId: alias/aws/ebs, DeleteOnTermination: true}

  # CreateFleet cannot override security groups. For a fleet pool with securityGroups, LaunchFleetFunction copies the pool's
  # template to a version of this one. Nothing launches from version 1.
  SecurityGroupsLaunchTemplate:
    Type: AWS::EC2::LaunchTemplate
    DependsOn: ConfigCheck
    Properties:
      LaunchTemplateName: !Sub ${AWS::StackName}-security-groups
      LaunchTemplateData:
        MetadataOptions: {HttpTokens: required}

  MachineSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: macfleet machines. Nothing comes in
      VpcId: !Ref VpcId

  MachineProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles: [!Ref MachineRole]

  # The Macs' role: only what the Systems Manager agent needs, AgentApiPolicy and MachineEcrPolicy.
  # AWS's managed policy would also let a build read every parameter.
  MachineRole:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: systems-manager
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - ec2messages:AcknowledgeMessage
                  - ec2messages:DeleteMessage
                  - ec2messages:FailMessage
                  - ec2messages:GetEndpoint
                  - ec2messages:GetMessages
                  - ec2messages:SendReply
                  - ssm:ListInstanceAssociations
                  - ssm:UpdateInstanceInformation
                  - ssmmessages:CreateControlChannel
                  - ssmmessages:CreateDataChannel
                  - ssmmessages:OpenControlChannel
                  - ssmmessages:OpenDataChannel
                Resource: "*"

  LinuxProfile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles: [!Ref LinuxRole]

  # A job on a one-job machine is root, and can reach this role. It has only what Systems Manager's agent needs, and AgentApiPolicy.
  LinuxRole:
    Type: AWS::IAM::Role
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: systems-manager
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - ec2messages:AcknowledgeMessage
                  - ec2messages:DeleteMessage
                  - ec2messages:FailMessage
                  - ec2messages:GetEndpoint
                  - ec2messages:GetMessages
                  - ec2messages:SendReply
                  - ssm:ListInstanceAssociations
                  - ssm:UpdateInstanceInformation
                  - ssmmessages:CreateControlChannel
                  - ssmmessages:CreateDataChannel
                  - ssmmessages:OpenControlChannel
                  - ssmmessages:OpenDataChannel
                Resource: "*"

  AgentApiPolicy:
    Type: AWS::IAM::Policy
    Properties:
      Roles: [!Ref MachineRole, !Ref LinuxRole]
      PolicyName: agent-api
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: execute-api:Invoke
            Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${AgentApi}/macfleet/POST/*

  # Reads pools.yaml for the ECR repositories of its VM images. With none, both attributes are an ARN that matches nothing.
  EcrAccess:
    Type: Custom::MacfleetEcrAccess
    Properties:
      ServiceToken: !GetAtt DeployFunction.Arn
      ServiceTimeout: 900
      ConfigLayer: !Ref ConfigLayer

  MachineEcrPolicy:
    Type: AWS::IAM::Policy
    Properties:
      Roles: [!Ref MachineRole]
      PolicyName: vm-images
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # "*" if there is a repository, since this action takes no narrower resource.
          - Effect: Allow
            Action: ecr:GetAuthorizationToken
            Resource: !GetAtt EcrAccess.LoginResource
          - Effect: Allow
            Action: [ecr:BatchGetImage, ecr:GetDownloadUrlForLayer]
            Resource: !Split [",", !GetAtt EcrAccess.Repositories]

  # ---- Monitoring. These alarms watch the autoscaler; it alerts on the pools itself, naming hosts and machines.

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  AlertTopic:
    Type: AWS::SNS::Topic
    DependsOn: ConfigCheck
    Properties:
      Subscription: !If [HasEmail, [{Protocol: email, Endpoint: !Ref AlertEmail}], !Ref AWS::NoValue]

  # The same alerts as custom notifications, since Amazon Q Developer in chat applications drops plain text.
  ChatTopic:
    Type: AWS::SNS::Topic

  # Posting needs no permissions. With none, and the guardrail, nobody can run an AWS command from the channel.
  ChatRole:
    Type: AWS::IAM::Role
    Condition: HasChat
    Properties:
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: chatbot.amazonaws.com}, Action: "sts:AssumeRole"}

  SlackAlerts:
    Type: AWS::Chatbot::SlackChannelConfiguration
    Condition: HasSlack
    Properties:
      ConfigurationName: !Sub ${AWS::StackName}-${AWS::Region}-slack
      # The added slashes keep each Fn::Select in range while its parameter is empty.
      SlackWorkspaceId: !Select [0, !Split [/, !Sub "${SlackChannel}//"]]
      SlackChannelId: !Select [1, !Split [/, !Sub "${SlackChannel}//"]]
      SnsTopicArns: [!Ref ChatTopic]
      IamRoleArn: !GetAtt ChatRole.Arn
      GuardrailPolicies: [!Sub "arn:${AWS::Partition}:iam::aws:policy/AWSDenyAll"]

  TeamsAlerts:
    Type: AWS::Chatbot::MicrosoftTeamsChannelConfiguration
    Condition: HasTeams
    Properties:
      ConfigurationName: !Sub ${AWS::StackName}-${AWS::Region}-teams
      TeamsTenantId: !Select [0, !Split [/, !Sub "${TeamsChannel}//"]]
      TeamId: !Select [1, !Split [/, !Sub "${TeamsChannel}//"]]
      TeamsChannelId: !Select [2, !Split [/, !Sub "${TeamsChannel}//"]]
      SnsTopicArns: [!Ref ChatTopic]
      IamRoleArn: !GetAtt ChatRole.Arn
      GuardrailPolicies: [!Sub "arn:${AWS::Partition}:iam::aws:policy/AWSDenyAll"]

  FailedExecutionsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: >-
        A macfleet execution failed. Open it in the Step Functions console: its error names the pool and the cause.
        The next pass tries again.
      Namespace: AWS/States
      MetricName: ExecutionsFailed
      Dimensions: [{Name: StateMachineArn, Value: !Ref StateMachine}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlertTopic, !Ref ChatTopic]
      OKActions: [!Ref AlertTopic, !Ref ChatTopic]

  NoPassAlarm:
    Type: AWS::CloudWatch::Alarm
    # cfn-lint 1.47's schema is older than WarmUpConfiguration.
    Metadata: {cfn-lint: {config: {ignore_checks: [E3002]}}}
    Properties:
      AlarmDescription: >-
        macfleet has finished no pass for 15 minutes, so pools are not scaling and hosts are not being released.
        Check that the schedule rule is enabled and that any FunctionSubnetIds reach AWS's APIs, and read the stack's log group.
      Namespace: macfleet
      MetricName: Passes
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: LessThanThreshold
      TreatMissingData: breaching
      # The alarm is made before Config, and so before the first pass. The warm-up ends as soon as there is data.
      WarmUpConfiguration: {WarmUpPeriodDurationInMinutes: 60}
      AlarmActions: [!Ref AlertTopic, !Ref ChatTopic]
      OKActions: [!Ref AlertTopic, !Ref ChatTopic]

  PoolErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: >-
        macfleet could not plan a pool or start its execution. The stack's log group names the pool and the error.
      Namespace: macfleet
      MetricName: PoolErrors
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 3600
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlertTopic, !Ref ChatTopic]
      OKActions: [!Ref AlertTopic, !Ref ChatTopic]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: >-
        An event could not be delivered to macfleet, or failed there. Read its error in the dead-letter queue, then
        purge the queue. It need not be replayed, since every pass reads AWS afresh.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: ignore
      AlarmActions: [!Ref AlertTopic, !Ref ChatTopic]
      OKActions: [!Ref AlertTopic, !Ref ChatTopic]

  WebhookApiAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: >-
        macfleet's webhook API has refused five requests a second for 15 minutes. Someone may be flooding it, and each
        request is billed. Run `macfleet doctor` to rule out a wrong webhook secret.
      Namespace: AWS/ApiGateway
      MetricName: 4xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 3
      Threshold: 1500
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlertTopic, !Ref ChatTopic]
      OKActions: [!Ref AlertTopic, !Ref ChatTopic]

  AgentApiAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: >-
        The API for macfleet's agents has refused five requests a second for 15 minutes. Run `macfleet doctor` to check
        the machines' roles. If they are right, someone is flooding it; unsigned requests do not reach Lambda.
      Namespace: AWS/ApiGateway
      MetricName: 4xx
      Dimensions: [{Name: ApiId, Value: !Ref AgentApi}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 3
      Threshold: 1500
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlertTopic, !Ref ChatTopic]
      OKActions: [!Ref AlertTopic, !Ref ChatTopic]

  # The threshold is 200 requests a second. The most that a pool makes in normal use is 50, from 500 idle Buildkite
  # machines.
  AgentApiFloodAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: >-
        The API for macfleet's agents has had 200 requests a second for 5 minutes, so other machines may get no runner. A job
        with root may be using its instance role. See "A job floods the agents' API" in docs/safety.md.
      Namespace: AWS/ApiGateway
      MetricName: Count
      Dimensions: [{Name: ApiId, Value: !Ref AgentApi}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 60000
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlertTopic, !Ref ChatTopic]
      OKActions: [!Ref AlertTopic, !Ref ChatTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "alarm", "x": 0, "y": 0, "width": 24, "height": 2, "properties": {"title": "The autoscaler",
            "alarms": ["${NoPassAlarm.Arn}", "${FailedExecutionsAlarm.Arn}", "${PoolErrorsAlarm.Arn}", "${DeadLettersAlarm.Arn}", "${WebhookApiAlarm.Arn}", "${AgentApiAlarm.Arn}", "${AgentApiFloodAlarm.Arn}"]}},
          {"type": "metric", "x": 0, "y": 2, "width": 12, "height": 6, "properties": {"title": "Machines wanted and ready", "region": "${AWS::Region}",
            "metrics": [[{"id": "e", "expression": "SEARCH('{macfleet,Pool,Stack} Stack=\"${AWS::StackName}\" (MetricName=\"Target\" OR MetricName=\"Ready\")', 'Maximum', 300)"}]]}},
          {"type": "metric", "x": 12, "y": 2, "width": 12, "height": 6, "properties": {"title": "Hosts, or fleet machines, held", "region": "${AWS::Region}",
            "metrics": [[{"id": "e", "expression": "SEARCH('{macfleet,Pool,Stack} Stack=\"${AWS::StackName}\" MetricName=\"Held\"', 'Maximum', 300)"}]]}},
          {"type": "metric", "x": 0, "y": 8, "width": 12, "height": 6, "properties": {"title": "Queued and running jobs", "region": "${AWS::Region}",
            "metrics": [[{"id": "e", "expression": "SEARCH('{macfleet,Pool,Stack} Stack=\"${AWS::StackName}\" (MetricName=\"Queued\" OR MetricName=\"Running\")', 'Maximum', 300)"}]]}},
          {"type": "metric", "x": 12, "y": 8, "width": 12, "height": 6, "properties": {"title": "The oldest queued job's wait, in seconds (pools with a connector)", "region": "${AWS::Region}",
            "metrics": [[{"id": "e", "expression": "SEARCH('{macfleet,Pool,Stack} Stack=\"${AWS::StackName}\" MetricName=\"OldestWait\"', 'Maximum', 300)"}]]}},
          {"type": "metric", "x": 0, "y": 14, "width": 12, "height": 6, "properties": {"title": "Estimated spend this month, in dollars (Macs at us-east-1's prices, unless the pool sets prices)", "region": "${AWS::Region}",
            "metrics": [[{"id": "e", "expression": "SEARCH('{macfleet,Pool,Stack} Stack=\"${AWS::StackName}\" MetricName=\"Spend\"', 'Maximum', 300)"}]]}},
          {"type": "metric", "x": 12, "y": 14, "width": 12, "height": 6, "properties": {"title": "Executions", "region": "${AWS::Region}", "stat": "Sum",
            "metrics": [["AWS/States", "ExecutionsStarted", "StateMachineArn", "${StateMachine}"], [".", "ExecutionsFailed", ".", "."]]}},
          {"type": "log", "x": 0, "y": 20, "width": 24, "height": 8, "properties": {"title": "Decisions", "region": "${AWS::Region}", "view": "table",
            "query": "SOURCE '${Logs}' | filter ispresent(reason) | fields @timestamp, pool, reason, message | sort @timestamp desc | limit 100"}}
        ]}

Outputs:
  StateMachineArn:
    Description: Start this to reconcile, scale, pause or retire a pool
    Value: !Ref StateMachine
  EndpointUrl:
    Description: Where webhooks reach the stack. It is disabled unless a pool has a connector
    Value: !GetAtt Api.ApiEndpoint
  TableName:
    Value: !Ref Table
  CacheBucketName:
    Value: !Ref CacheBucket
  SecretsKeyArn:
    Description: The key of the CI systems' secrets. It outlives the stack
    Value: !GetAtt SecretsKey.Arn
  AlertTopicArn:
    Description: Subscribe to this for alerts in plain text
    Value: !Ref AlertTopic
  ChatTopicArn:
    Description: The same alerts for a Slack or Teams channel of Amazon Q Developer in chat applications
    Value: !Ref ChatTopic
  AlarmTopicArn:
    Description: Optional. An SNS action for your alarms; they reach macfleet through EventBridge without one
    Value: !Ref AlarmTopic
  TriggerFunctionArn:
    Description: Optional. A Lambda action for your alarms
    Value: !Ref TriggerFunction.Alias
  MachineSecurityGroupId:
    Description: The group of machines from the stack's launch templates, unless their pool has securityGroups
    Value: !GetAtt MachineSecurityGroup.GroupId
  MacRoleArn:
    Value: !GetAtt MachineRole.Arn
  MacInstanceProfileArn:
    Value: !GetAtt MachineProfile.Arn
  LinuxRoleArn:
    Description: A job on a one-job machine can use whatever this role is granted
    Value: !GetAtt LinuxRole.Arn
  LinuxInstanceProfileArn:
    Value: !GetAtt LinuxProfile.Arn
  LogGroup:
    Value: !Ref Logs
  DashboardName:
    Value: !Ref Dashboard
